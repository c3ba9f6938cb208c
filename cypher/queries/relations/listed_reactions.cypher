// The edges of these $kinds that were loaded from lists, from the account that reacted to the author.
MATCH (account:User)-[tie:TIED_TO]->(author:User)
WHERE tie.relation IN $kinds AND account <> author
RETURN collect(account.id) AS account, collect(author.id) AS author, collect(tie.relation) AS kind
