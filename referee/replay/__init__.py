"""Reads transcripts: verdicts and explanations. It needs no bots and starts no process."""
