CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL); -- values are JSON

CREATE TABLE unreadable (path TEXT PRIMARY KEY, reason TEXT NOT NULL);

-- A pool. An image's id is its row in the features file.
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    key TEXT NOT NULL, -- a digest of the file
    pixels TEXT NOT NULL, -- a digest of the picture, which outlasts edits to the file's tags
    present INTEGER NOT NULL,
    embedded INTEGER NOT NULL
);
CREATE INDEX absent ON images (id) WHERE NOT present;

-- Where images used to be, for the sheets that were printed then.
CREATE TABLE former_paths (path TEXT PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);

-- No answer is ever deleted: one that is replaced or undone only stops standing.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    image INTEGER NOT NULL REFERENCES images,
    label TEXT, -- NULL for "unsure"
    class TEXT, -- the same for all spellings of the label
    turn INTEGER NOT NULL, -- the id of the image's first label, which orders the discovery curve
    step INTEGER NOT NULL, -- shared by answers that were given at once, and are undone at once
    replaces INTEGER REFERENCES answers,
    standing INTEGER NOT NULL DEFAULT 1,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX standing_by_image ON answers (image) WHERE standing;
CREATE INDEX standing_by_class ON answers (class, turn, image, label) WHERE standing;
CREATE INDEX by_step ON answers (step);

-- The strategy's latest picks, and the latest random sample.
CREATE TABLE queue (position INTEGER PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);
CREATE TABLE audit (position INTEGER PRIMARY KEY, image INTEGER NOT NULL REFERENCES images);

-- A stream. An item's id is the one that the method sees: labelled images first, then arrivals.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL, -- from the project's folder, if the project keeps the file
    key TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    allowance INTEGER, -- the questions that were left when it arrived
    spent INTEGER, -- and those that it took
    features BLOB, -- little-endian float32; NULL for a labelled image, or a copy of another
    network TEXT -- a digest of what computed them
);
CREATE INDEX by_key ON items (key);
CREATE INDEX by_cluster ON items (cluster);

-- Is the image of the same class as the item `other`? Or, without one: which class is it?
CREATE TABLE questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so a stale page cannot answer another
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    other INTEGER REFERENCES items,
    answer TEXT -- yes, no, or a label; NULL while the question is open
);
CREATE INDEX by_image ON questions (key);
