<!-- A cluster whose shards are the databases shard_1 and shard_2 of this one server. -->
<clickhouse>
  <remote_servers>
    <two_shards>
      <shard>
        <replica>
          <host>127.0.0.1</host>
          <port from_env="TRIBUTARY_TCP_PORT"/>
          <default_database>shard_1</default_database>
        </replica>
      </shard>
      <shard>
        <replica>
          <host>127.0.0.1</host>
          <port from_env="TRIBUTARY_TCP_PORT"/>
          <default_database>shard_2</default_database>
        </replica>
      </shard>
    </two_shards>
  </remote_servers>
</clickhouse>
