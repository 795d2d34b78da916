-- +goose Up
CREATE INDEX people_by_email ON people (lower(email)) WHERE email <> '';
