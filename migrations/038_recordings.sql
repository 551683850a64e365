-- How many recordings the profile's weights are the sum of; see struct profile.
ALTER TABLE function_weights ADD recordings bigint NOT NULL DEFAULT 1;
