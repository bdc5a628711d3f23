"""`countersign process`: turns transcripts into record files, which a team approves by merging them."""
