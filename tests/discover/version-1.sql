-- A project as format 1 has it. Every later version must open it, so never edit it.
PRAGMA user_version = 1;
PRAGMA application_id = 1868719203;
BEGIN TRANSACTION;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    image INTEGER NOT NULL REFERENCES images,
    label TEXT,
    class TEXT,
    turn INTEGER NOT NULL,
    step INTEGER NOT NULL,
    replaces INTEGER REFERENCES answers,
    standing INTEGER NOT NULL DEFAULT 1,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "answers" VALUES(1,0,'fox','fox',1,1,NULL,0,'2027-01-06 06:38:47');
INSERT INTO "answers" VALUES(2,1,'badger','badger',2,1,NULL,1,'2027-01-06 06:38:47');
INSERT INTO "answers" VALUES(3,2,'fox','fox',3,1,NULL,0,'2027-01-06 06:38:47');
INSERT INTO "answers" VALUES(4,3,NULL,NULL,4,1,NULL,1,'2027-01-06 06:38:47');
INSERT INTO "answers" VALUES(5,0,'red fox','red fox',1,5,1,1,'2027-01-06 06:38:47');
INSERT INTO "answers" VALUES(6,2,'red fox','red fox',3,5,3,1,'2027-01-06 06:38:47');
CREATE TABLE audit (position INTEGER PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);
CREATE TABLE former_paths (path TEXT PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    pixels TEXT NOT NULL,
    present INTEGER NOT NULL,
    embedded INTEGER NOT NULL
);
INSERT INTO "images" VALUES(0,'/photos/0.png','key0','pixels0',1,1);
INSERT INTO "images" VALUES(1,'/photos/1.png','key1','pixels1',1,1);
INSERT INTO "images" VALUES(2,'/photos/2.png','key2','pixels2',1,1);
INSERT INTO "images" VALUES(3,'/photos/3.png','key3','pixels3',1,1);
INSERT INTO "images" VALUES(4,'/photos/4.png','key4','pixels4',1,1);
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    allowance INTEGER,
    spent INTEGER,
    features BLOB,
    network TEXT
);
CREATE TABLE questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    other INTEGER REFERENCES items,
    answer TEXT
);
CREATE TABLE queue (position INTEGER PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);
INSERT INTO "queue" VALUES(0,4);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('kind','"pool"');
INSERT INTO "settings" VALUES('choices','{"method": "scout", "encoder": "pixels", "seed": 0, "options": {}}');
INSERT INTO "settings" VALUES('folders','["/photos"]');
CREATE TABLE unreadable (path TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE INDEX absent ON images (id) WHERE NOT present;
CREATE UNIQUE INDEX standing_by_image ON answers (image) WHERE standing;
CREATE INDEX standing_by_class ON answers (class, turn, image, label) WHERE standing;
CREATE INDEX by_step ON answers (step);
CREATE INDEX by_key ON items (key);
CREATE INDEX by_cluster ON items (cluster);
CREATE INDEX by_image ON questions (key);
DELETE FROM "sqlite_sequence";
COMMIT;
