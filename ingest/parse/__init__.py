"""From files to Parquet records: which reader a file is for, and running that on all cores."""
