-- In a trend's link, the number of steps below zero now stands between those to zero and those for
-- the worse. Each machine's job computes the links again.
UPDATE measured_revisions SET trend_link = NULL WHERE trend_link IS NOT NULL;

INSERT INTO jobs (kind, subject, item, due_at) SELECT 'detect', id, 0, now() FROM machines;
