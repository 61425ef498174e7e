"""Protocol messages and transcript records, to and from lines. No input or output."""
