"""How Linux and macOS do what `system` offers. Only `system` imports it."""
