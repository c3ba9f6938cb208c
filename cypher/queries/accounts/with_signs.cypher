// The accounts that show signs of automation.
MATCH (u:User) WHERE u.sign_evidence IS NOT NULL
RETURN u.id AS id, u.screen_name AS screen_name, u.cluster AS cluster, u.sign_evidence AS sign_evidence
