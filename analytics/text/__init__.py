"""Text analysis that the findings and the models share: terms, phrases, stop words and near copies."""
