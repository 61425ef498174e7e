"""How Windows does what `system` offers. Only `system` imports it."""
