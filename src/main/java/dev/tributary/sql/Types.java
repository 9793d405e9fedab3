package dev.tributary.sql;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFamily;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.type.AbstractSqlType;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Our types inside Calcite. All but BOOLEAN are opaque to it, so that none of its own rules about
 * padding, precision or character sets can apply.
 */
final class Types extends SqlTypeFactoryImpl {
  private static final class Opaque extends AbstractSqlType {
    private final transient Type type;

    Opaque(Type type) {
      super(SqlTypeName.OTHER, true, null);
      this.type = type;
      computeDigest();
    }

    @Override
    protected void generateTypeString(StringBuilder text, boolean withDetail) {
      // Calcite interns types by their detailed text, which must differ from that of its own.
      text.append(type).append(withDetail ? type.children() : "");
    }

    @Override
    public RelDataTypeFamily getFamily() {
      return SqlTypeFamily.ANY;
    }
  }

  Types() {
    super(RelDataTypeSystem.DEFAULT);
  }

  static Type of(RelDataType type) {
    if (type instanceof Opaque opaque) {
      return opaque.type;
    }
    // Calcite adds only conditions, and integers that stand in for an empty list of columns.
    return type.getSqlTypeName() == SqlTypeName.BOOLEAN ? Type.BOOLEAN : Type.BIGINT;
  }

  static List<Field> fields(RelDataType row) {
    return row.getFieldList().stream().map(f -> new Field(f.getName(), of(f.getType()))).toList();
  }

  RelDataType of(Type type) {
    return type.equals(Type.BOOLEAN)
        ? createTypeWithNullability(createSqlType(SqlTypeName.BOOLEAN), true)
        : canonize(new Opaque(type));
  }

  RelDataType row(List<Field> fields) {
    return createStructType(
        fields.stream().map(field -> of(field.type())).toList(),
        fields.stream().map(Field::name).toList());
  }

  @Override
  public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
    return type instanceof Opaque ? type : super.createTypeWithNullability(type, nullable);
  }

  @Override
  public RelDataType enforceTypeWithNullability(RelDataType type, boolean nullable) {
    return type instanceof Opaque ? type : super.enforceTypeWithNullability(type, nullable);
  }

  @Override
  public @Nullable RelDataType leastRestrictive(List<RelDataType> types, SqlTypeMappingRule rule) {
    if (types.getFirst().isStruct()) {
      return leastRestrictiveStructuredType(types);
    }
    Type common = Type.NULL;
    for (RelDataType type : types) {
      common = Functions.commonType(common, of(type));
      if (common == null) {
        return null;
      }
    }
    return of(common);
  }
}
