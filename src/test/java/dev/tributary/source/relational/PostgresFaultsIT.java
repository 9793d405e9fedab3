package dev.tributary.source.relational;

import dev.tributary.testing.DatabaseServer;

class PostgresFaultsIT extends DatabaseFaults {
  PostgresFaultsIT() {
    super(DatabaseServer.POSTGRES);
  }
}
