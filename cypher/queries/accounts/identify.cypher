// The accounts whose id is $account, or whose handle it is in any case.
MATCH (u:User) WHERE u.id = $account OR u.handle = toLower(ltrim($account, '@'))
RETURN collect(u.id) AS ids
