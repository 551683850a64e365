-- A trend's link also counts the steps that have no ratio; see store/trend_links.h.
-- It begins with the span and the fingerprint. Each metric follows as: its length in words, its
-- slot, its last test, the fingerprint of its directions, its number of tests above zero, the bits
-- of its two sums, its number of tests at zero, its steps from zero, to zero and for the worse, and
-- a distance and a number of tests for each group.
ALTER TABLE measured_revisions DROP trend_link;
ALTER TABLE measured_revisions ADD trend_link bigint[];

-- Each machine's job fills them in.
INSERT INTO jobs (kind, subject, item, due_at) SELECT 'detect', id, 0, now() FROM machines;
