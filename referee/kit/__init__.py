"""What a bot's author needs: `check`, `new-bot` and the starters."""
