-- Whether an admin chose default_branch, and no sender of commits; see service/graph/repository.c.
ALTER TABLE suites ADD default_branch_is_set boolean NOT NULL DEFAULT false;

UPDATE suites SET default_branch_is_set = true WHERE default_branch IS NOT NULL AND main_tip IS NULL;
