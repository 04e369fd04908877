<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves one release of DL4J. scripts/dl4j.sh compiles and runs the generator against it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>lichen</groupId>
  <artifactId>dl4j-fixtures</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <dl4j.version>1.0.0-M2.1</dl4j.version>
    <opencv.version>4.5.5-1.5.7</opencv.version>
    <leptonica.version>1.82.0-1.5.7</leptonica.version>
    <openblas.version>0.3.19-1.5.7</openblas.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <version>${dl4j.version}</version>
    </dependency>
    <!-- Only for its preprocessors, which need neither HDF5 nor anything else. -->
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-modelimport</artifactId>
      <version>${dl4j.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <profiles>
    <!-- What running needs, and compiling does not. -->
    <profile>
      <id>natives</id>
      <dependencies>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
          <version>${dl4j.version}</version>
          <exclusions>
            <exclusion>
              <groupId>org.bytedeco</groupId>
              <artifactId>mkl</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
          <version>${dl4j.version}</version>
          <classifier>linux-x86_64</classifier>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-simple</artifactId>
          <version>1.7.36</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
      </plugin>
    </plugins>
  </build>
</project>
