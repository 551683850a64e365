-- The repository whose default branch is the main line; see service/graph/repository.c.
ALTER TABLE suites
    ADD repository text,
    ADD is_sure_of_repository boolean NOT NULL DEFAULT false;
