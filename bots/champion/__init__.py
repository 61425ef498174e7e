"""The built-in `champion`. docs/champion.md explains how it chooses."""

from mexican_train.bots.champion.player import OPTIONS, champion

__all__ = ["OPTIONS", "champion"]
