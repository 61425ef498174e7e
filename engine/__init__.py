"""The rules of Mexican Train. No input or output, no clock, no global randomness."""
