"""The ledger of derived results, and the records that it keeps."""
