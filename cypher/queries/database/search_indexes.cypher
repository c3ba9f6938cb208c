// The indexes behind searches by words and by dates.
CREATE FULLTEXT INDEX flocklens_text IF NOT EXISTS FOR (t:Tweet) ON EACH [t.text];
CREATE INDEX flocklens_time IF NOT EXISTS FOR (t:Tweet) ON (t.created_at);
