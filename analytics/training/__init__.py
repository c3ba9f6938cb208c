"""A model's life: fitting, saving, scoring other data, and explaining its predictions."""
