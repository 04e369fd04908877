<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven cannot package an AAR without Android's SDK, so this zips one. Apps see the pom in
     src/main/maven, and not this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lichen</groupId>
    <artifactId>lichen-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>lichen-android</artifactId>
  <name>lichen for Android</name>

  <properties>
    <!-- The oldest Android that the code may assume. -->
    <android.api>26</android.api>
    <android.api.revision>8.0.0_r2</android.api.revision>
    <!-- The one that it is compiled against and tested on. -->
    <android.framework>14-robolectric-10818077</android.framework>
    <skipTests>false</skipTests>
    <robolectric.files>${project.build.directory}/robolectric</robolectric.files>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all</artifactId>
      <version>${android.framework}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.16.1</version>
      <scope>test</scope>
      <!-- These are AARs, which are unpacked below. -->
      <exclusions>
        <exclusion>
          <groupId>androidx.test</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>androidx.test.espresso</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <directory>${lichen.build}/android</directory>
    <finalName>lichen-android</finalName>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>../core/src/main/java</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Android's classes have annotations that its jar lacks. -->
            <arg>-Xlint:-classfile</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>animal-sniffer-maven-plugin</artifactId>
        <version>1.24</version>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
            </goals>
            <configuration>
              <signature>
                <groupId>net.sf.androidscents.signature</groupId>
                <artifactId>android-api-level-${android.api}</artifactId>
                <version>${android.api.revision}</version>
              </signature>
              <!-- Or else all of android-all would be allowed. -->
              <ignoreDependencies>false</ignoreDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- Robolectric would download the last itself, and ignore Maven's mirrors. -->
          <execution>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <outputDirectory>${robolectric.files}</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>androidx.test</groupId>
                  <artifactId>monitor</artifactId>
                  <version>1.8.0</version>
                  <type>aar</type>
                </artifactItem>
                <artifactItem>
                  <groupId>androidx.test.espresso</groupId>
                  <artifactId>espresso-idling-resource</artifactId>
                  <version>3.7.0</version>
                  <type>aar</type>
                </artifactItem>
                <artifactItem>
                  <groupId>org.robolectric</groupId>
                  <artifactId>android-all-instrumented</artifactId>
                  <version>${android.framework}-i7</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/jdk.internal.access=ALL-UNNAMED</argLine>
          <additionalClasspathElements>
            <element>${robolectric.files}/monitor.jar</element>
            <element>${robolectric.files}/idling.jar</element>
          </additionalClasspathElements>
          <systemPropertyVariables>
            <lichen.library>${lichen.root}/build/test/liblichen_jni.so</lichen.library>
            <robolectric.offline>true</robolectric.offline>
            <robolectric.dependency.dir>${robolectric.files}</robolectric.dependency.dir>
            <robolectric.conscryptMode>OFF</robolectric.conscryptMode>
            <robolectric.graphicsMode>NATIVE</robolectric.graphicsMode>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>templates</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <resources>
                <resource>
                  <directory>src/main/maven</directory>
                  <filtering>true</filtering>
                </resource>
                <resource>
                  <directory>src/main/aar</directory>
                  <targetPath>aar</targetPath>
                  <filtering>true</filtering>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>unpack-androidx</id>
            <phase>process-test-resources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <target>
                <copy tofile="${robolectric.files}/monitor.jar">
                  <zipentry zipfile="${robolectric.files}/monitor-1.8.0.aar" name="classes.jar"/>
                </copy>
                <copy tofile="${robolectric.files}/idling.jar">
                  <zipentry zipfile="${robolectric.files}/espresso-idling-resource-3.7.0.aar"
                            name="classes.jar"/>
                </copy>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>aar</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="stem" value="${project.build.directory}/lichen-android"/>
                <delete file="${stem}.aar"/>
                <zip destfile="${stem}.aar" modificationtime="2026-01-01T00:00:00.000">
                  <fileset dir="${project.build.directory}/aar"/>
                  <zipfileset file="${stem}.jar" fullpath="classes.jar"/>
                  <zipfileset file="${lichen.root}/LICENSE" prefix="META-INF"/>
                  <!-- Only scripts/dist.sh builds these. -->
                  <zipfileset dir="${lichen.build}/natives/android-aarch64" prefix="jni/arm64-v8a"
                              erroronmissingdir="false"/>
                  <zipfileset dir="${lichen.build}/natives/android-x86_64" prefix="jni/x86_64"
                              erroronmissingdir="false"/>
                </zip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Publishes the AAR and its pom, in place of the jar and this one. -->
    <profile>
      <id>release</id>
      <properties>
        <skipTests>true</skipTests>
        <maven.deploy.skip>true</maven.deploy.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>build-helper-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>repository-url</id>
                <goals>
                  <goal>regex-property</goal>
                </goals>
                <configuration>
                  <name>repository.url</name>
                  <value>${altDeploymentRepository}</value>
                  <regex>^.*::</regex>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-deploy-plugin</artifactId>
            <executions>
              <execution>
                <id>aar</id>
                <phase>deploy</phase>
                <goals>
                  <goal>deploy-file</goal>
                </goals>
                <configuration>
                  <url>${repository.url}</url>
                  <file>${project.build.directory}/lichen-android.aar</file>
                  <pomFile>${project.build.directory}/lichen-android.pom</pomFile>
                  <sources>${project.build.directory}/lichen-android-sources.jar</sources>
                  <javadoc>${project.build.directory}/lichen-android-javadoc.jar</javadoc>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
