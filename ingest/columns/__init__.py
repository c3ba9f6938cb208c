"""Works out what the columns of any table, or the fields of any JSON records, mean.

`names` says what a column may be, `samples` what its values look like, `evidence` what they prove, and `choosing`
weighs these, with `authors` and `ties`. `findings` adds what holds for the whole file, and what to tell the user.
"""
