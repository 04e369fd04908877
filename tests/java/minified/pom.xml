<?xml version="1.0" encoding="UTF-8"?>
<!-- Shades the clients with lichen.jar, and lists ProGuard's class path. See test_minified.py. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>shaded</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>com.guardsquare</groupId>
      <artifactId>proguard-base</artifactId>
      <version>7.7.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${folder}</directory>
    <outputDirectory>${classes}</outputDirectory>
    <defaultGoal>jar:jar shade:shade dependency:build-classpath</defaultGoal>
    <finalName>shaded</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <extraJars>
            <extraJar>${lichen.jar}</extraJar>
          </extraJars>
          <relocations>
            <relocation>
              <pattern>dev.lichen</pattern>
              <shadedPattern>example.shaded</shadedPattern>
            </relocation>
          </relocations>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>META-INF/**</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <outputFile>${folder}/proguard.txt</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
