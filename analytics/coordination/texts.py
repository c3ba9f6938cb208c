from analytics.text.copies import same_texts as same_texts
