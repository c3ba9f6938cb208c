"""Works out what the columns of any table, or the fields of any JSON records, mean.

`names` says what a column may be, and `proofs` tests that on the values in `samples`. `choosing` goes through the
fields, with `authors`, `times` and `ties`, and `picking` gives each the best column that passes. `platform` and
`findings` add what holds for the whole file, and what to tell the user.
"""
