"""The built-in `champion`. README.md in this folder explains how it chooses."""

from mexican_train.bots.champion.player import OPTIONS, champion

__all__ = ["OPTIONS", "champion"]
