// Whether any node of a label has a property.
RETURN EXISTS { MATCH (n:User) WHERE n.handle IS NOT NULL } AS found
