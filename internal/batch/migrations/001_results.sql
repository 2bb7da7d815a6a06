-- These files are run in the order of their names, each once, and are never changed
-- after a release. They are in the SQL that SQLite and PostgreSQL share.

CREATE TABLE subjects (
    name        TEXT PRIMARY KEY,
    settings    TEXT NOT NULL,            -- job.Settings, as JSON
    snapshot    TEXT NOT NULL DEFAULT '', -- the checksum of its row in snapshots, if it has one
    -- The rest is of the latest result, and empty before the first.
    fingerprint TEXT NOT NULL DEFAULT '',
    verdict     TEXT NOT NULL DEFAULT '',
    error_kind  TEXT NOT NULL DEFAULT ''
);

-- The files of a local subject, for workers on other machines.
CREATE TABLE snapshots (
    subject TEXT PRIMARY KEY REFERENCES subjects,
    data    BYTEA NOT NULL
);

-- Every result that there has been. A job's ticket lets it store just one.
CREATE TABLE results (
    ticket   TEXT PRIMARY KEY,
    subject  TEXT NOT NULL REFERENCES subjects,
    finished BIGINT NOT NULL, -- in microseconds since 1970
    verdict  TEXT NOT NULL
);

-- What belongs to each subject's latest result, gzipped.
CREATE TABLE files (
    subject TEXT PRIMARY KEY REFERENCES subjects,
    report  BYTEA NOT NULL,
    log     BYTEA NOT NULL,
    patch   BYTEA NOT NULL
);
