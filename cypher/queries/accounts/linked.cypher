// The accounts that a link may lead to: those with one of the $ids, or with the $handle on that $platform.
MATCH (u:User) WHERE u.id IN $ids OR u.handle = $handle
WITH u WHERE u.id IN $ids OR coalesce(u.platform, $platform) = $platform
RETURN collect(u.id) AS ids
