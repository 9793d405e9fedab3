CREATE TABLE reading (
  host text,
  sensor text,
  metric text,
  timestamp timestamp,
  value double,
  PRIMARY KEY ((host, sensor, metric), timestamp)
) WITH CLUSTERING ORDER BY (timestamp DESC) AND default_time_to_live = 33696000;
