INSERT INTO words (word, weight) VALUES ('adze', 3);
INSERT INTO words (word, weight) VALUES ('rasp', 5);
