-- docs/recording.md describes these tables. A change needs a new user_version and a migration.
CREATE TABLE info (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    reason TEXT NOT NULL,
    message TEXT NOT NULL,
    alternatives TEXT NOT NULL
);

CREATE TABLE counters (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    combine TEXT NOT NULL,
    timeline INTEGER REFERENCES timelines
);

CREATE TABLE metrics (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    formula TEXT,
    proxy INTEGER NOT NULL,
    notes TEXT NOT NULL,
    reason TEXT,
    message TEXT,
    alternatives TEXT NOT NULL,
    timeline INTEGER REFERENCES timelines
);

CREATE TABLE contexts (
    id INTEGER PRIMARY KEY,
    pid INTEGER,
    gpu INTEGER,
    device TEXT,
    chip TEXT,
    rank TEXT,
    host TEXT
);

CREATE TABLE kernels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    symbol TEXT NOT NULL,
    kind TEXT NOT NULL,
    not_replayed TEXT
);

-- What a kernel's blocks take of an SM.
CREATE TABLE footprints (
    kernel INTEGER NOT NULL REFERENCES kernels,
    threads INTEGER NOT NULL,
    dynamic_shared_bytes INTEGER NOT NULL,
    registers INTEGER NOT NULL,
    static_shared_bytes INTEGER NOT NULL
);

CREATE TABLE launches (
    id INTEGER PRIMARY KEY,
    kernel INTEGER NOT NULL REFERENCES kernels,
    context INTEGER NOT NULL REFERENCES contexts,
    time_ns INTEGER,
    grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
    block_x INTEGER, block_y INTEGER, block_z INTEGER,
    shared_bytes INTEGER,
    method TEXT,
    finding INTEGER REFERENCES findings,
    start_ns INTEGER,
    end_ns INTEGER,
    stream INTEGER,
    range INTEGER REFERENCES ranges,
    repeats INTEGER,
    site INTEGER REFERENCES sites,
    called_ns INTEGER
);

-- Little-endian doubles, for the counters after the last column of launch_counters.
CREATE TABLE packed_counters (launch INTEGER PRIMARY KEY REFERENCES launches, data BLOB NOT NULL);

CREATE TABLE ranges (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    parent INTEGER REFERENCES ranges
);
CREATE INDEX ranges_by_name ON ranges (name, parent);

-- A frame of a stack, whose parent is its caller.
CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES sites,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    file TEXT,
    line INTEGER,
    waited INTEGER REFERENCES sites
);

CREATE TABLE spans (
    range INTEGER NOT NULL REFERENCES ranges,
    pid INTEGER,
    thread INTEGER,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL
);

CREATE TABLE timelines (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    gpu INTEGER,
    interval_ns INTEGER NOT NULL,
    launch INTEGER REFERENCES launches,
    launch_start_ns INTEGER,
    launch_end_ns INTEGER
);

CREATE TABLE sample_blocks (
    timeline INTEGER NOT NULL REFERENCES timelines,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    data BLOB NOT NULL,
    coarse INTEGER,
    PRIMARY KEY (timeline, start_ns)
);

-- So that a long timeline is summed up without reading it. A digest of level 1 stands for one of
-- sample_blocks, and each higher one for four of the level below. It is packed as they are, and has
-- the samples in which a series is highest or lowest, and joined ones between. Two more columns
-- give each one's owner (0 the program, 1 straddling, 2 another) and the samples that it stands for.
CREATE TABLE digests (
    timeline INTEGER NOT NULL REFERENCES timelines,
    level INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (timeline, level, start_ns)
);

CREATE TABLE gaps (
    timeline INTEGER NOT NULL REFERENCES timelines,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (timeline, end_ns)
) WITHOUT ROWID;

CREATE TABLE switches (
    timeline INTEGER NOT NULL REFERENCES timelines,
    time_ns INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    resident INTEGER NOT NULL,
    PRIMARY KEY (timeline, time_ns, owner, resident)
) WITHOUT ROWID;
CREATE INDEX switches_of_untraced ON switches (timeline, owner, time_ns) WHERE owner = 0;

-- A long run's launches, added up by period. After one byte, `data` has 52 for each of the
-- timeline's counters: the sum as a double, where a mean is multiplied by its seconds, then its error.
-- A row that is scaled up from windows has `extras`: the launches that were traced, then for each of
-- the 15 hands the launches that those stand for, and then their seconds, all as doubles.
CREATE TABLE totals (
    period INTEGER NOT NULL,
    kernel INTEGER NOT NULL REFERENCES kernels,
    context INTEGER NOT NULL REFERENCES contexts,
    grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
    block_x INTEGER, block_y INTEGER, block_z INTEGER,
    shared_bytes INTEGER,
    range INTEGER REFERENCES ranges,
    site INTEGER REFERENCES sites,
    left_out INTEGER NOT NULL,
    past_limits INTEGER NOT NULL,
    folded INTEGER NOT NULL,
    blurs INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    launches INTEGER NOT NULL,
    timeline INTEGER REFERENCES timelines,
    seconds REAL NOT NULL,
    data BLOB,
    extras BLOB
);
CREATE INDEX totals_by_period ON totals (period);

-- The same launches by kernel alone, for finding when the pace changed. `cycles` are the GPU's.
CREATE TABLE laps (
    lap INTEGER NOT NULL,
    context INTEGER NOT NULL REFERENCES contexts,
    kernel INTEGER NOT NULL REFERENCES kernels,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    launches INTEGER NOT NULL,
    seconds REAL NOT NULL,
    cycles REAL,
    PRIMARY KEY (lap, context, kernel)
) WITHOUT ROWID;

-- Where there are totals, the launches that they lack. Those from first_neighbour on ran before.
CREATE TABLE untotalled (
    first_neighbour INTEGER NOT NULL,
    first_launch INTEGER NOT NULL,
    last_launch INTEGER NOT NULL
);

-- Where a process was not traced throughout: the windows of --overhead, and the pauses for its own
-- profiler. Each launch whose call is in a window stands for `extra` more. Where `cut_ns` is not 0,
-- whole steps end there: earlier calls stand for `extra_before_cut`, and the rest for none. The hole
-- is the untraced time before a row, and `stood` is what the row stands for, in time and in a
-- sampled counter's work. Where there is no detail, a row stands for `count` of them.
CREATE TABLE windows (
    context INTEGER NOT NULL REFERENCES contexts,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    pause INTEGER NOT NULL,
    extra REAL NOT NULL,
    hand INTEGER NOT NULL,
    count INTEGER NOT NULL,
    length_ns INTEGER NOT NULL,
    hole_ns INTEGER NOT NULL,
    stood_ns REAL NOT NULL,
    hole_work REAL,
    stood_work REAL,
    cut_ns INTEGER NOT NULL,
    extra_before_cut REAL NOT NULL,
    PRIMARY KEY (context, start_ns)
) WITHOUT ROWID;

-- Times that have only totals and coarse samples.
CREATE TABLE thinned (start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL);

-- A kernel's source lines, or with no file its instructions. The row with no offset has the rest.
CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    kernel INTEGER NOT NULL REFERENCES kernels,
    file TEXT,
    line INTEGER,
    offset INTEGER,
    text TEXT
);
CREATE INDEX lines_by_kernel ON lines (kernel);

CREATE TABLE stalls (
    line INTEGER NOT NULL REFERENCES lines,
    operation TEXT NOT NULL,
    reason TEXT NOT NULL,
    samples INTEGER NOT NULL,
    PRIMARY KEY (line, operation, reason)
) WITHOUT ROWID;

-- For how many seconds between two times NVML gave a reason for a GPU's lower clocks.
CREATE TABLE throttling (
    gpu INTEGER NOT NULL,
    reason TEXT NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    seconds REAL NOT NULL
);

-- The writer creates launch_counters: `launch`, then a column for each of `counters` that
-- has no timeline.
CREATE VIEW per_launch AS
SELECT kernels.name AS kernel_name, launches.*, launch_counters.*
FROM launches
JOIN kernels ON kernels.id = launches.kernel
LEFT JOIN launch_counters ON launch_counters.launch = launches.id
WHERE method IS NOT 'left_out';
