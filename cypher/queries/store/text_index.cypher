// The index behind the query search_posts.
CREATE FULLTEXT INDEX flocklens_text IF NOT EXISTS FOR (t:Tweet) ON EACH [t.text]
