<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="tiles" tilewidth="24" tileheight="24" tilecount="96" columns="12">
 <image source="tiles.png" width="288" height="192"/>
 <tile id="11" type="bush">
  <properties>
   <property name="gain" type="float" value="0.3"/>
   <property name="offers" value="food"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="6"/>
  </properties>
 </tile>
 <tile id="12" type="table">
  <properties>
   <property name="gain" type="float" value="1"/>
   <property name="offers" value="food"/>
   <property name="seats" type="int" value="6"/>
   <property name="seconds" type="float" value="6"/>
   <property name="uses" value="bread"/>
  </properties>
 </tile>
 <tile id="13" type="keg">
  <properties>
   <property name="gain" type="float" value="0.8"/>
   <property name="offers" value="fun"/>
   <property name="seats" type="int" value="5"/>
   <property name="seconds" type="float" value="7"/>
   <property name="uses" value="ale"/>
  </properties>
 </tile>
 <tile id="14" type="campfire">
  <properties>
   <property name="gain" type="float" value="0.7"/>
   <property name="offers" value="fun"/>
   <property name="seats" type="int" value="6"/>
   <property name="seconds" type="float" value="12"/>
   <property name="uses" value="log"/>
  </properties>
 </tile>
 <tile id="15" type="well">
  <properties>
   <property name="gain" type="float" value="0.3"/>
   <property name="offers" value="fun"/>
   <property name="seats" type="int" value="5"/>
   <property name="seconds" type="float" value="4"/>
  </properties>
 </tile>
 <tile id="16" type="stall">
  <properties>
   <property name="gain" type="float" value="1"/>
   <property name="offers" value="fun"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="5"/>
   <property name="uses" value="tool"/>
  </properties>
 </tile>
 <tile id="17" type="oven">
  <properties>
   <property name="batch" type="int" value="8"/>
   <property name="makes" value="bread"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="5"/>
   <property name="trade" value="baker"/>
   <property name="uses" value="wheat"/>
  </properties>
 </tile>
 <tile id="18" type="vat">
  <properties>
   <property name="batch" type="int" value="6"/>
   <property name="makes" value="ale"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="7"/>
   <property name="trade" value="brewer"/>
   <property name="uses" value="wheat"/>
  </properties>
 </tile>
 <tile id="19" type="anvil">
  <properties>
   <property name="batch" type="int" value="4"/>
   <property name="makes" value="tool"/>
   <property name="seats" type="int" value="2"/>
   <property name="seconds" type="float" value="7"/>
   <property name="trade" value="smith"/>
   <property name="uses" value="ore"/>
  </properties>
 </tile>
 <tile id="20" type="stump">
  <properties>
   <property name="makes" value="log"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="9"/>
   <property name="trade" value="woodcutter"/>
  </properties>
 </tile>
 <tile id="21" type="vein">
  <properties>
   <property name="makes" value="ore"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="11"/>
   <property name="trade" value="miner"/>
  </properties>
 </tile>
 <tile id="22" type="field">
  <properties>
   <property name="makes" value="wheat"/>
   <property name="seats" type="int" value="3"/>
   <property name="seconds" type="float" value="8"/>
   <property name="trade" value="farmer"/>
  </properties>
 </tile>
 <tile id="23" type="post"/>
 <tile id="24" type="home"/>
 <tile id="25" type="store"/>
 <tile id="26" type="camp"/>
 <tile id="27" type="barracks"/>
 <tile id="28" type="trail"/>
</tileset>
