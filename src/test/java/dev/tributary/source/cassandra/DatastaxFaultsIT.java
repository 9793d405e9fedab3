package dev.tributary.source.cassandra;

import dev.tributary.testing.CassandraServer;

class DatastaxFaultsIT extends CassandraFaults {
  DatastaxFaultsIT() {
    super(CassandraServer.Protocol.DATASTAX);
  }
}
