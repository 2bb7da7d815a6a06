CREATE TABLE migrations (
  name TEXT,

  applied TEXT DEFAULT CURRENT_TIMESTAMP
);

INSERT INTO migrations (name) VALUES ('init');
