"""Turns files into Parquet records: chooses each file's reader, and runs it on all cores."""
