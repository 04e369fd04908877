<?xml version="1.0" encoding="UTF-8"?>
<!-- An outside project that finds lichen in a release's folder. See test_maven.py. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>classify</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
  </properties>

  <repositories>
    <repository>
      <id>lichen</id>
      <url>${lichen.repository}</url>
      <releases>
        <checksumPolicy>fail</checksumPolicy>
      </releases>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>dev.lichen</groupId>
      <artifactId>lichen</artifactId>
      <version>${lichen.version}</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>compiler:compile dependency:build-classpath</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <outputFile>target/class-path.txt</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
