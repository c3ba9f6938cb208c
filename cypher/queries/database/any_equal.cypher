// Whether any node of a label has $value as a property.
RETURN EXISTS { MATCH (n:User {handle: $value}) } AS found
