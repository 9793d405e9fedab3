package dev.tributary.source.relational;

import dev.tributary.testing.DatabaseServer;

class MySqlFaultsIT extends DatabaseFaults {
  MySqlFaultsIT() {
    super(DatabaseServer.MYSQL);
  }
}
