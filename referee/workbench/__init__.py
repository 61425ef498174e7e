"""What a bot's author works with: starters, checks, suites, reruns and the coach."""
