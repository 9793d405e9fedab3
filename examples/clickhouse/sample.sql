CREATE DATABASE IF NOT EXISTS mydb;

CREATE TABLE mydb.users (id UInt32, name String, email String) ENGINE = MergeTree ORDER BY id;

INSERT INTO mydb.users VALUES
  (1, 'Alice Smith', 'alice@example.com'),
  (2, 'Bob Johnson', 'bob@example.com'),
  (3, 'Carol Williams', 'carol@example.com');

CREATE TABLE mydb.orders (id UInt32, user_id UInt32, product String, amount Float64) ENGINE = MergeTree ORDER BY id;

INSERT INTO mydb.orders VALUES
  (1, 1, 'Laptop', 999.99),
  (2, 2, 'Keyboard', 79.99),
  (3, 3, 'Monitor', 299.99);

CREATE TABLE mydb.products (product_id String, name String, category Nullable(String), price Float64, in_stock Bool)
  ENGINE = MergeTree ORDER BY product_id;

INSERT INTO mydb.products VALUES
  ('PROD001', 'Laptop', 'Electronics', 999.99, true),
  ('PROD002', 'Keyboard', 'Electronics', 79.99, true),
  ('PROD003', 'Monitor', 'Electronics', 299.99, false),
  ('PROD004', 'Mouse', 'Electronics', 29.99, true),
  ('PROD005', 'Desk Chair', NULL, 199.99, true);
