-- A tag stands for its revision wherever a request names one.
CREATE INDEX revisions_by_tag ON revisions (suite_id, tag) WHERE tag IS NOT NULL;
