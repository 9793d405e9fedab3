CREATE TABLE {db}.n (id Int32, i Int32, b Int64, u UInt64, o Nullable(Int64), d Decimal(9, 2), w Decimal(38, 2))
ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.n VALUES
  (1, -7, 9223372036854775807, 18446744073709551615, NULL, 1.15, 900000000000000000000000000000000000),
  (2, 7, 9223372036854775807, 1, 0, 2.00, 900000000000000000000000000000000000),
  (3, 300, -9223372036854775808, 0, 2, -2.50, 1);
CREATE TABLE {db}.r (id Int32, k Nullable(Int64), name String, at DateTime, tags Array(String))
ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.r VALUES (1, NULL, 'one', 60, ['a']), (2, 2, 'two', 120, []), (2, 5, 'deux', 180, []), (9, 0, 'nine', 240, []);
CREATE TABLE {db}.f (id Int32, x Nullable(Float64), y Float64, r Float32) ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.f VALUES
  (1, nan, nan, 0.1), (2, NULL, 2.5, 0.5), (3, -0.0, -0.0, 1), (4, 0.0, 0.0, 1), (5, inf, -2.5, 1), (6, -1, 1, 1);
INSERT INTO {db}.f SELECT 7, -nan, -nan, 1;
CREATE TABLE {db}.s (id Int32, t String, o Nullable(String), c0 String, t0 String, `we'ird \`\\` Int8)
ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.s VALUES
  (1, 'Éa😀b', NULL, 'z', 'p', 1), (2, 'a\\b', 'x', 'y', 'q', 2), (3, 'it''s', '', 'x', 'r', 3),
  (4, 'a\nb', 'a%', 'w', 's', 4), (5, 'ab', 'KſK', 'v', 't', 5);
CREATE TABLE {db}.bad (t String, l LowCardinality(String), v Int32, a Array(String)) ENGINE = MergeTree ORDER BY t;
INSERT INTO {db}.bad SELECT t, t, v, [t] FROM VALUES('t String, v Int32',
  ('a\xFF', 1), ('a\x80', 2), ('a\xEF\xBF\xBD', 4), ('aé', 8), ('a😀', 16), ('a\xF0z', 32), ('b', 64), ('\xFFz\xFFb', 128));
CREATE TABLE {db}.e (id Int32, e Enum8('z' = 1, 'a' = 2, 'it''s' = 3), f FixedString(3), u UUID, v4 IPv4, v6 IPv6)
ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.e VALUES
  (1, 'z', 'ab', '00000000-0000-0000-ffff-000000000000', '9.0.0.1', '::1'),
  (2, 'a', 'abc', 'ffffffff-0000-0000-0000-000000000000', '10.0.0.1', '2001:db8::1');
CREATE TABLE {db}.t (id Int32, z DateTime('Asia/Kolkata'), m DateTime64(3, 'America/New_York'), d Date, e Date32, p DateTime64(9))
ENGINE = MergeTree ORDER BY (z, m);
INSERT INTO {db}.t SELECT id, toDateTime(z, 'UTC'), toDateTime64(m, 3, 'UTC'), d, e, toDateTime64(p, 9, 'UTC')
FROM VALUES('id Int32, z String, m String, d String, e String, p String',
  (1, '2024-03-03 23:59:00', '2024-03-03 23:59:00.123', '2024-03-03', '2024-03-03', '2024-03-03 23:59:00.123456789'),
  (2, '2024-03-04 00:01:00', '2024-03-04 00:01:00.124', '2024-03-04', '2299-12-31', '2024-03-31 00:01:00'),
  (3, '1970-01-01 00:00:00', '1969-12-31 22:30:00.500', '1970-01-01', '1960-05-05', '1960-08-05 01:02:03.5'));
CREATE TABLE {db}.far (id Int32, m DateTime64(3, 'UTC')) ENGINE = MergeTree ORDER BY m;
INSERT INTO {db}.far VALUES (1, '2024-01-01 00:00:00'), (2, '2299-12-31 00:00:00');
CREATE TABLE {db}.c (id Int32, a Array(Int32), m Map(String, String), p Tuple(x Int32, y UUID))
ENGINE = MergeTree ORDER BY id;
INSERT INTO {db}.c VALUES (1, [5, 6], {'k': ''}, (1, '00000000-0000-0000-0000-000000000001')), (2, [], {}, (2, '00000000-0000-0000-0000-000000000002'));
