// Every node has one key. `handle` is the screen name in lower case, so that a search in any case can use an index.
CREATE CONSTRAINT flocklens_user IF NOT EXISTS FOR (n:User) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT flocklens_tweet IF NOT EXISTS FOR (n:Tweet) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT flocklens_hashtag IF NOT EXISTS FOR (n:Hashtag) REQUIRE n.tag IS UNIQUE;
CREATE CONSTRAINT flocklens_url IF NOT EXISTS FOR (n:Url) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT flocklens_item IF NOT EXISTS FOR (n:Item) REQUIRE n.key IS UNIQUE;
CREATE INDEX flocklens_handle IF NOT EXISTS FOR (n:User) ON (n.handle);
CREATE INDEX flocklens_domain IF NOT EXISTS FOR (n:Url) ON (n.domain);
