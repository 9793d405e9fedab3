package dev.tributary.source.cassandra;

import dev.tributary.testing.CassandraServer;

class CqlFaultsIT extends CassandraFaults {
  CqlFaultsIT() {
    super(CassandraServer.Protocol.CASSANDRA);
  }
}
