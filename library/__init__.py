"""Mexican Train dominoes: write a bot as one function, and play games in process."""
