// An account is followed by another.
MATCH (source:User)<-[:FOLLOWS]-(target:User)
RETURN source, target
