package dev.tributary;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** A package may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "batch",
          "config",
          "algebra",
          "function",
          "format",
          "storage",
          "source",
          "exec",
          "sql",
          "plan",
          "pipeline",
          "job",
          "api");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.tributary");

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "dev.tributary." + name + "..").toArray(String[]::new);
  }

  @Test
  void dependenciesPointOneWay() {
    for (int i = 1; i < LAYERS.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(LAYERS.subList(0, i)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(LAYERS.subList(i, i + 1)))
          .check(PRODUCT);
    }
    slices().matching("dev.tributary.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheApiAndTheWiringKnowQuarkus() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(LAYERS.subList(0, LAYERS.indexOf("api"))))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.quarkus..", "jakarta..", "org.eclipse.microprofile..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheWiringNamesASource() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(LAYERS.stream().filter(name -> !name.equals("source")).toList()))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.tributary.source.*..")
        .check(PRODUCT);
  }

  /** So a request whose plan is cached cannot run it. */
  @Test
  void calciteStaysInTheFrontEndAndItsRules() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(LAYERS.stream().filter(name -> !name.equals("sql")).toList()))
        .and()
        .haveNameNotMatching("dev\\.tributary\\.plan\\.(.*Rule.*|PreparedQuery)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.calcite..")
        .check(PRODUCT);
  }
}
