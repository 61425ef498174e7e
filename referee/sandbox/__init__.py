"""Runs bots that are not trusted. docs/sandbox.md says what is and is not protected."""
